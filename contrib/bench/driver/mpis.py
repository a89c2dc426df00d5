"""The MPIs under test: how to compile for each, and how to launch with it."""

import os
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

HALYARD = "halyard"
CLUSTER_RIG = Path(__file__).resolve().parents[3] / "tests/rigs/cluster"
LIMIT_RAILS = """for host in n1 n2; do for rail in eth0 eth1; do
                   "$RIG_DIR/on" $host tc qdisc add dev $rail root tbf rate 1gbit burst 256kb latency 20ms
                 done; done; exec "$@" """
UCX_OVER_TCP = {"UCX_TLS": "tcp,self"}


@dataclass(frozen=True)
class Mpi:
    name: str
    title: str
    # Set-ups that differ only in their options share one build.
    build: str
    compiler: list[str]
    launcher: list[str]
    libraries: list[str] = field(default_factory=list)
    # Added to the launcher's options when there are more ranks than cores.
    crowded_options: list[str] = field(default_factory=list)
    # Added to them on several hosts. None if it is not run there.
    cluster_options: list[str] | None = None
    environment: dict[str, str] = field(default_factory=dict)
    # Added to it to use TCP within a host.
    tcp_environment: dict[str, str] = field(default_factory=dict)
    # Files besides the sources that the build needs, and that make it out of date when they change.
    headers: list[Path] = field(default_factory=list)

    def installed(self) -> bool:
        programs = (self.compiler[0], self.launcher[0])
        return all(map(shutil.which, programs)) and all(header.exists() for header in self.headers)

    def launch_command(self, ranks: int, hosts: int, tcp_rails: int) -> list[str]:
        if hosts > 1:
            slots = ",".join(f"n{host + 1}:{ranks // hosts}" for host in range(hosts))
            rails = ["--mca", "btl_tcp_if_include", ",".join(f"eth{rail}" for rail in range(tcp_rails))]
            return [str(CLUSTER_RIG), str(hosts), *(["sh", "-ec", LIMIT_RAILS, "sh"] if tcp_rails else []),
                    *self.launcher, *(self.cluster_options or []), *(rails if tcp_rails else []), "--host", slots,
                    "--bind-to", "none", "-n", str(ranks)]
        settings = [f"{name}={value}" for name, value in self.tcp_environment.items()]
        if tcp_rails:
            return ["env", *settings, *self.launcher, "-n", str(ranks)]
        return [*self.launcher, *(self.crowded_options if ranks > 2 else []), "-n", str(ranks)]


def _open_mpi(name: str, title: str, compiler: str, launcher: str) -> Mpi:
    # Two slots tell it that a larger job is crowded, so that it yields, whatever the size of the machine.
    return Mpi(name, title, name, [compiler], [launcher, "--allow-run-as-root"],
               crowded_options=["--host", "localhost:2", "--oversubscribe", "--bind-to", "none"],
               environment={"OMPI_CXX": "g++"},
               tcp_environment={"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"})


def _mpich(name: str, title: str, compiler: str, launcher: str, *libraries: str) -> Mpi:
    return Mpi(name, title, name, [compiler], [launcher, "-bind-to", "core"], libraries=list(libraries),
               environment={"MPICH_CXX": "g++"},
               tcp_environment={"MPIR_CVAR_NOLOCAL": "1", "FI_PROVIDER": "tcp", **UCX_OVER_TCP})


def _intel(root: Path, mpich: Path) -> Mpi:
    """Intel's run-time package has no headers. It shares MPICH's ABI, so MPICH's serve."""
    return Mpi("intel", "Intel MPI", "intel", ["g++", f"-I{mpich}/include"], [f"{root}/bin/mpiexec.hydra"],
               libraries=[f"{root}/lib/libmpi.so.12", f"-Wl,-rpath,{root}/lib"],
               environment={"I_MPI_ROOT": str(root), "I_MPI_FABRICS": "shm"},
               tcp_environment={"I_MPI_FABRICS": "ofi", "FI_PROVIDER": "tcp", "FI_PROVIDER_PATH": f"{root}/lib"},
               headers=[mpich / "include/mpi.h"])


def known_mpis(halyard: Path) -> list[Mpi]:
    """Halyard, then the peers where install-peers puts them."""
    peers = Path(os.environ.get("HALYARD_PEERS") or Path.home() / ".cache/halyard-peers").absolute()
    open_mpi = _open_mpi("ompi5", "Open MPI 5", f"{peers}/openmpi/bin/mpicxx", f"{peers}/openmpi/bin/mpirun")
    ucx = "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any".split()
    return [
        Mpi(HALYARD, "Halyard", HALYARD, [f"{halyard}/bin/mpicxx"], [f"{halyard}/bin/mpirun"],
            cluster_options=[], tcp_environment={"OMPI_MCA_btl": "self,tcp"}, headers=[halyard / "include/mpi.h"]),
        # It cannot see that the hosts share two cores, and would spin.
        replace(open_mpi, cluster_options=["--prefix", f"{peers}/openmpi", "--mca", "mpi_yield_when_idle", "1"]),
        replace(open_mpi, name="ompi5-ucx", title="Open MPI 5 + UCX", launcher=open_mpi.launcher + ucx,
                tcp_environment=UCX_OVER_TCP),
        _open_mpi("ompi4", "Open MPI 4", "mpicxx.openmpi", "mpirun.openmpi"),
        _mpich("mpich5", "MPICH 5", f"{peers}/mpich/bin/mpicxx", f"{peers}/mpich/bin/mpiexec",
               f"-Wl,-rpath,{peers}/mpich/lib"),
        _mpich("mpich4", "MPICH 4", "mpicxx.mpich", "mpiexec.mpich"),
        _intel(peers / "intel", peers / "mpich"),
    ]
