# Builds ./bot. handfoot runs this in a fresh copy of the folder after every change.
set -eu

if [ -d vendor ] && ! cargo fetch --offline --quiet 2>/dev/null; then
    # As in a league: Cargo's own cache lacks the crates, and vendor/ has them.
    cargo build --release --offline --target-dir target \
        --config 'source.crates-io.replace-with="vendored-sources"' \
        --config 'source.vendored-sources.directory="vendor"'
    cp target/release/bot bot
    rm -r target
    exit
fi

# All copies share one target folder, so that the dependencies are compiled only once.
target=${XDG_CACHE_HOME:-$HOME/.cache}/handfoot-cargo-target
mkdir -p "$target"
exec 9>"$target/build.lock"
if command -v flock >/dev/null; then flock 9; fi
# Cargo tells versions apart by file times, and would take another copy's binary for this one's.
find . -path ./vendor -prune -o -path ./target -prune -o -type f -exec touch {} +
cargo build --release --target-dir "$target" 9>&-
cp "$target/release/bot" bot
