#!/usr/bin/env bash
# Stores what this version makes in tests/fixtures/VERSION, so that tests hold later versions to it.
# Run it once, for a release that changes a format or a protocol.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/bin:$PATH
target=$PWD/tests/fixtures/$(handfoot --version | awk '{print $NF}')
mkdir "$target"
npx --yes @bufbuild/buf@1.76.0 build protos --exclude-source-info --output "$target/protocol.binpb"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir kept
cd kept

handfoot new ada
printf 'players = 2\ndecks = 2\nrounds = 1\n' >quick.toml
cat >noter.py <<'END'
from handfoot_bot import Bot, run


class Noter(Bot):
    def act(self, view):
        if self.seat == 1 and view.stock_size < 20:
            return "red"
        self.note(f"{len(view.legal)} to choose from")
        return view.legal[0]


run(Noter)
END
handfoot tournament ada noter.py greedy --games 2 --rules quick.toml --time 600 --seed kept --out run
handfoot export run >run.jsonl
handfoot report run --json >run.json
handfoot replay run --game 1 >replay.txt

handfoot match bold=steady:take_from=2,risk_weight=0.1 steady --games 4 --rules quick.toml --time 600 \
    --seed kept --adjust-luck --in-process --out variants
handfoot report variants --json >variants.json
handfoot tune steady --only take_from,keep_weight --games 60 --rules quick.toml --time 600 --seed kept \
    --out tuning --json >tuning.json

handfoot league init league
cp quick.toml league
printf 'rules = "quick.toml"\ntime = "600"\ngames_per_pairing = 2\nhouse = ["random", "greedy"]\n' >>league/league.toml
printf '[[milestones]]\nname = "easy"\nagainst = "random"\nscore = 0.25\ngames = 4\n' >>league/league.toml
handfoot league invite league grace >token
handfoot league serve league --listen 127.0.0.1:0 --web 127.0.0.1:0 --trust-bots >../addresses &
until grep -q Pages ../addresses; do sleep 0.2; done
address=$(awk '/^League/ {print $2}' ../addresses)
handfoot submit ada --league "$address" --token "$(cat token)"
until [ "$(handfoot export league | wc -l)" = 6 ]; do sleep 0.5; done
until handfoot league grades league | grep -q 'grace,.'; do sleep 0.5; done
handfoot league final league --games 2
handfoot standings --league "$address" --json >standings.json
kill $!
wait
handfoot export league >league.jsonl
handfoot league grades league --json >grades.json
handfoot export league/milestone-games >milestones.jsonl
rm -rf league/cache league/league.log

tar --owner=0 --group=0 --numeric-owner -cJf "$target/folders.tar.xz" .
