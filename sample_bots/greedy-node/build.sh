# Installs the packages, unless node_modules/ came along and has them all.
set -eu

npm ls --all --omit=dev >/dev/null 2>&1 || npm ci --omit=dev --no-audit --no-fund
