"""How the servers end a kernel."""

from jupyter_server.services.kernels.kernelmanager import ServerKernelManager


class KernelManager(ServerKernelManager):
    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        """Kill a kernel that is still starting. It has run no cell, so nothing is lost.

        Jupyter would interrupt it and then ask it to stop. This early, either can print a traceback.
        """
        if self.execution_state == "starting" and self.provisioner:
            await self.provisioner.kill()
            now = True
        await super().shutdown_kernel(now=now, restart=restart)
