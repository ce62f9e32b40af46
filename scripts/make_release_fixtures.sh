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

serve() {
    handfoot league serve "$1" --listen 127.0.0.1:0 --web 127.0.0.1:0 --trust-bots >"../$1.addresses" &
    server=$!
    until grep -qs Pages "../$1.addresses"; do sleep 0.2; done
    HANDFOOT_LEAGUE=$(awk '/^League/ {print $2}' "../$1.addresses")
    export HANDFOOT_LEAGUE
}

stop_serving() {
    handfoot standings --json >"$2"
    kill $server
    wait
    rm -rf "$1/cache" "$1/league.log"
}

handfoot league init league
cp quick.toml league
printf 'rules = "quick.toml"\ntime = "600"\ngames_per_pairing = 2\nhouse = ["random", "greedy"]\n' >>league/league.toml
printf '[[milestones]]\nname = "easy"\nagainst = "random"\nscore = 0.25\ngames = 4\n' >>league/league.toml
handfoot league invite league grace >token
serve league
handfoot submit ada --token "$(cat token)"
until [ "$(handfoot export league | wc -l)" = 6 ]; do sleep 0.5; done
until handfoot league grades league | grep -q 'grace,.'; do sleep 0.5; done
handfoot league final league --games 2
stop_serving league standings.json
handfoot export league >league.jsonl
handfoot league grades league --json >grades.json
handfoot export league/milestone-games >milestones.jsonl

# An event under house rules, with teams, a remote bot, a challenge, a review and a final that is still held.
handfoot league init event
{ cat quick.toml && printf 'take_cards = 5\nred_threes = "lay"\nthresholds = [50]\n'; } >event/house.toml
printf 'rules = "house.toml"\ntime = "600"\ngames_per_pairing = 10\nhouse = ["greedy"]\nremote_bots = true\n' >>event/league.toml
handfoot league invite event ada --team Owls >/dev/null
handfoot league invite event bo --team Owls >owls.token
handfoot league invite event cy >cy.token
handfoot league invite event --link --uses 3 >sign-up.link
serve event
handfoot submit owl=ada --token "$(cat owls.token)"
handfoot challenge greedy --games 2 --token "$(cat owls.token)" --out ../challenge
handfoot connect afar=steady --token "$(cat cy.token)" &
until [ "$(handfoot export event | wc -l)" = 30 ]; do sleep 0.5; done
until python -c 'import sqlite3; exit(not sqlite3.connect("event/league.db").execute("SELECT * FROM reviews").fetchall())'; do
    sleep 0.5
done
handfoot league final event --games 2 --hold >/dev/null
kill $!
stop_serving event event-standings.json
handfoot export event >event.jsonl
handfoot export event/challenge-games >challenges.jsonl
handfoot league users event --json >users.json

tar --owner=0 --group=0 --numeric-owner -cJf "$target/folders.tar.xz" .
