//! Generates the protocol's types. protox stands in for protoc.

const PROTOCOL: &str = "proto/handfoot/v1/bot.proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={PROTOCOL}");
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .compile_fds(protox::compile([PROTOCOL], ["proto"])?)?;
    Ok(())
}
