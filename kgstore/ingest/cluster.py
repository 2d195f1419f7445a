"""A Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from kgstore.arguments import checked_name
from kgstore.errors import SetupError

try:
    from distributed import Client
except ImportError:
    raise SetupError("--dask needs Dask, which is not installed. In a clone: pip install '.[dask]'") from None


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """An executor for the cluster whose scheduler is at `address`."""
    address = checked_name(address, "address for --dask")  # With no address, Dask would start a cluster.
    try:
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise SetupError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
            "--dask takes the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from error
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
