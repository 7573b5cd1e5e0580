# Sourced by the scripts beside it: puts JDK 25 in JAVA_HOME and first on the PATH, or exits saying how to get it.
# It starts no JVM, since that would add to every broker's start-up time.

is_jdk_25() {
  local line
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
  while read -r line; do
    case $line in JAVA_VERSION=\"25[\".-]*) return 0 ;; esac
  done <"$1/release"
  return 1
}

find_jdk() {
  local home java
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/{.sdkman/candidates/java/*,.jdks/*,Library/Java/JavaVirtualMachines/*/Contents/Home}; do
    if is_jdk_25 "$home"; then
      JAVA_HOME=$home
      return 0
    fi
  done
  java=$(command -v java) && java=$(readlink -f "$java") && JAVA_HOME=${java%/bin/java} && is_jdk_25 "$JAVA_HOME"
}

if ! find_jdk; then
  echo "weir: found no JDK 25. Install one (https://adoptium.net, or brew install openjdk@25), or set JAVA_HOME to it." >&2
  exit 1
fi
export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH

require_maven() {
  command -v mvn >/dev/null && return 0
  echo "weir: building needs Maven. Install it with apt install maven, or brew install maven." >&2
  exit 1
}
