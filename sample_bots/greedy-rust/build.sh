# Builds ./bot. handfoot runs this in a fresh copy of the folder after every change.
set -eu

if [ "${1-}" = --dependencies ]; then
    # This is the prebuild of bot.toml, which has no sources. An empty program compiles the same crates.
    mkdir src
    echo 'fn main() {}' | tee build.rs >src/main.rs
    shift
fi

if [ -d vendor ] && ! cargo fetch --offline --quiet 2>/dev/null; then
    # As in a league: Cargo's own cache lacks the crates, and vendor/ has them.
    set -- --offline \
        --config 'source.crates-io.replace-with="vendored-sources"' \
        --config 'source.vendored-sources.directory="vendor"'
    # Cargo would compile a crate again if its files were newer than the last build.
    find vendor -exec touch -h -t 200001010000 {} +
fi

# All copies share one target folder, so that the dependencies are compiled only once.
target=${XDG_CACHE_HOME:-$HOME/.cache}/handfoot-cargo-target
mkdir -p "$target"
exec 9>"$target/build.lock"
if command -v flock >/dev/null; then flock 9; fi
# Cargo tells versions apart by file times, and would take another copy's binary for this one's.
find . -path ./vendor -prune -o -path ./target -prune -o -type f -exec touch {} +
cargo build --release --target-dir "$target" "$@" 9>&-
cp "$target/release/bot" bot
