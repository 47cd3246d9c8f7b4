#!/bin/sh
# Usage: sysroot.sh ARCHITECTURE FOLDER. Unpacks Debian's libraries for another processor there.
# apt works from a state of its own, so the machine's packages stay as they are.
set -eu
mkdir -p "$2/apt/lists/partial" "$2/apt/archives/partial"
root=$(cd "$2" && pwd)
: >"$root/apt/status"

apt="apt-get -qq -o APT::Architecture=$1 -o APT::Architectures=$1 -o Dir::State=$root/apt
    -o Dir::State::status=$root/apt/status -o Dir::Cache=$root/apt -o APT::Sandbox::User=$(id -un)"
$apt update
$apt install --download-only --no-install-recommends -y $(sh pkgconfig/deps.sh libraries) libgcc-s1
for package in "$root"/apt/archives/*.deb; do
    dpkg-deb -x "$package" "$root"
done
rm -r "$root/apt"

# A link to an absolute path would lead out of the folder.
find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
done
