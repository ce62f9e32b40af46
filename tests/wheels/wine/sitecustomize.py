"""Make up for what Wine lacks. Windows' Python imports this as it starts, in the tests only."""

import _winapi
import importlib.machinery
import sys

sys.modules["_wmi"] = None
del _winapi.CopyFile2  # shutil then copies as it did before Python 3.12


class PatchTrio:
    """Trio asks which socket underlies another in three ways, and Wine knows only SIO_BASE_HANDLE."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "trio._core._io_windows":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            ask = module._get_underlying_socket
            module._get_underlying_socket = lambda socket, *, which=None: ask(socket)

        spec.loader.exec_module = execute_and_patch
        return spec


sys.meta_path.insert(0, PatchTrio)
