#!/usr/bin/env bash
# Generate the Go starter's package for the bot protocol, in place or into the folder given.
set -euo pipefail
cd "$(dirname "$0")/.."

out=${1:-sample_bots/greedy-go/handfootv1}
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT

make --silent .venv-protos/.ready
GOBIN=$tools go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
GOBIN=$tools go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
mkdir -p "$out"
PATH=$tools:$PATH .venv-protos/bin/python -m grpc_tools.protoc -Iprotos \
    --go_out="$out" --go_opt=module=handfoot/v1 \
    --go-grpc_out="$out" --go-grpc_opt=module=handfoot/v1 \
    handfoot/v1/bot.proto
