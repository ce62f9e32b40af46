# shellcheck shell=bash
# How .ci/wheels runs Windows' Python. Source it in the repository's root to run that yourself.
export WINEPREFIX=$PWD/.venv-wine/prefix WINEDEBUG=-all
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;ucrtbase=n,b'
export WINEPATH="Z:$PWD/.venv-wine/python;Z:$PWD/.venv-wine/python/Library/bin"
