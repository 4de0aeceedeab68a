package dev.shakedown.harness.mpi;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The transports that messages can take. Each is chosen by variables, which every launcher passes
 * on.
 */
public enum Transport {
  /** The library and the site's settings choose. */
  DEFAULT,
  SHM,
  TCP,
  UCX,
  OFI;

  /** Returns the variables that choose it. A job on one host uses only loopback. */
  Map<String, String> variables(MpiInstallation mpi, boolean local) {
    String settings = mpi.isOpenMpi() ? forOpenMpi(mpi, local) : forMpich(local);
    return MpiLaunchConfig.variablesIn(settings);
  }

  Optional<String> skipReason(MpiInstallation mpi) {
    if ((this == UCX || this == OFI) && !isBuiltInto(mpi)) {
      return Optional.of(mpi.version() + " was built without " + this);
    }
    return Optional.empty();
  }

  private boolean isBuiltInto(MpiInstallation mpi) {
    if (mpi.isOpenMpi()) {
      String components = mpi.host().tools().outputOf(mpi.tool("ompi_info"));
      return components.contains(this == UCX ? "MCA pml: ucx" : "MCA mtl: ofi");
    }
    return mpi.description()
        .lines()
        .filter(line -> line.startsWith("MPICH Device"))
        .allMatch(line -> line.contains(toString()));
  }

  private String forOpenMpi(MpiInstallation mpi, boolean local) {
    return switch (this) {
      case DEFAULT -> "";
      case SHM ->
          "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,"
              + (mpi.version().matches(".* v[1-4]\\..*") ? "vader" : "sm");
      case TCP ->
          "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp"
              + (local ? " OMPI_MCA_btl_tcp_if_include=lo" : "");
      // By default, Open MPI uses UCX only on some network cards.
      case UCX -> "OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any";
      case OFI -> "OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi";
    };
  }

  private String forMpich(boolean local) {
    return switch (this) {
      case DEFAULT -> "";
      case SHM -> "MPIR_CVAR_NOLOCAL=0 UCX_TLS=sm,self";
      case TCP ->
          "MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self FI_PROVIDER=tcp"
              + (local ? " UCX_NET_DEVICES=lo FI_TCP_IFACE=lo" : "");
      case UCX, OFI -> "MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=" + this;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
