# shellcheck shell=bash
# Installs NVIDIA's own headers, tools and libraries, which only the tests and the emulator need.
# The other scripts source this file after they have set root.

nvidia=${root:?}/.build/nvidia

declare -A nvidia_packages=(
  [cuda-header]=cuda-cudart-dev_linux-64=13.2.75
  [cuda-stub]=cuda-driver-dev_linux-64=13.2.75
  [nvml]=cuda-nvml-dev=13.2.51
  [nvml-12]=cuda-nvml-dev=12.1.105
  [driver-575]=cuda-compat-impl=575.57.08
  [driver-595]=cuda-compat-impl=595.45.04
  [ptxas-12]=cuda-nvcc-tools=12.9.86
  [ptxas-13]=cuda-nvcc-tools=13.2.51
  [sanitizer-12]=cuda-sanitizer-api=12.1.105
  [sanitizer-13]=cuda-sanitizer-api=13.2.23
  [nvdisasm]=cuda-nvdisasm=13.2.51
)

# provide_nvidia PART...: succeeds if each part is in its folder under $nvidia, or could be installed
# from conda-forge.
provide_nvidia() {
  local part
  for part; do
    [[ -e $nvidia/$part/installed ]] && continue
    [[ $(uname -m) == x86_64 ]] && type -P micromamba >/dev/null && mkdir -p "$nvidia" || return
    (
      flock 9 || true # Several may start at once, but some file systems have no locks.
      [[ -e $nvidia/$part/installed ]] && exit
      echo "Installing ${nvidia_packages[$part]}" >&2
      rm -rf "${nvidia:?}/$part"
      micromamba create --quiet --yes --no-deps --prefix "$nvidia/$part" --channel conda-forge \
        "${nvidia_packages[$part]}" >&2 && touch "$nvidia/$part/installed"
    ) 9>"$nvidia/lock" </dev/null || return
  done
}

# provide_mps: unpacks NVIDIA's MPS daemon and its libcuda from Debian's non-free component. It uses
# its own package lists, so it needs no root and leaves the system's packages alone.
provide_mps() (
  [[ -e $nvidia/mps/installed ]] && exit
  # shellcheck source=/dev/null
  [[ $(uname -m) == x86_64 ]] && source /etc/os-release && [[ $ID == debian ]] || exit
  echo "Installing nvidia-cuda-mps" >&2
  apt=$nvidia/mps/apt
  rm -rf "${nvidia:?}/mps" && mkdir -p "$apt/partial" && cd "$apt" || exit
  apt-get indextargets --no-release-info "Release: $VERSION_CODENAME" \
    --format "deb [arch=amd64] \$(REPO_URI) $VERSION_CODENAME non-free" | sort -u >sources.list
  apt_options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$apt"
    -o "Dir::State::Lists=$apt" -o APT::Get::List-Cleanup=0 -o "APT::Sandbox::User=$(id -un)")
  apt-get "${apt_options[@]}" update || true # A mirror may lack the component.
  apt-get "${apt_options[@]}" download nvidia-cuda-mps libcuda1 || exit
  for package in ./*.deb; do dpkg-deb --extract "$package" .. || exit; done
  rm -rf "$apt" && touch "$nvidia/mps/installed"
)

# make_emulator ARGUMENT...: runs emulator.mk, which needs the parts cuda-header and nvml.
make_emulator() {
  local include=targets/x86_64-linux/include
  make --silent --jobs=4 -C "$root/native-kernels" -f emulator.mk \
    HEADERS="../.build/nvidia/cuda-header/$include ../.build/nvidia/nvml/$include" "$@"
}
