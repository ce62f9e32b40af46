# Maven fetches the jars and generates the protocol's classes, unless both came along in vendor/.
set -eu

mkdir -p target
if [ -d vendor ]; then
    cp -R vendor/lib vendor/generated-sources target
elif command -v mvn >/dev/null; then
    mvn --batch-mode --quiet generate-sources
else
    echo "It needs 'mvn', which is not on the PATH. Install Apache Maven (Debian: apt install maven)." >&2
    exit 1
fi
find src/main/java target/generated-sources -name '*.java' \
    -exec javac --release 17 -encoding UTF-8 -cp 'target/lib/*' -d target/classes {} +
