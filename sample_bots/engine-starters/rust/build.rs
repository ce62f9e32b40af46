//! Compiles the C core, and generates the protocol's types. protox stands in for protoc.

const PROTOCOL: &str = "proto/handfoot/v1/bot.proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=engine");
    let mut sources = Vec::new();
    for entry in std::fs::read_dir("engine")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "c") {
            sources.push(path);
        }
    }
    sources.sort();
    cc::Build::new()
        .files(sources)
        .std("c11")
        .opt_level(3)
        .try_compile("handfoot")?;

    println!("cargo::rerun-if-changed={PROTOCOL}");
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .compile_fds(protox::compile([PROTOCOL], ["proto"])?)?;
    Ok(())
}
