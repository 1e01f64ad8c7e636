# shellcheck shell=bash
# Debian roots, for building and testing on another release than this system's. Source `run` first.

# Mounts made here vanish with the command, so the root can always be deleted safely.
in_root() {
    local enter=(chroot "$1" env -u TMPDIR -u XDG_CONFIG_HOME -u XDG_DATA_HOME HOME=/root
        LC_ALL=C.UTF-8 SD_BUILD_DIR=/build "${@:2}")
    if as_root unshare --mount true 2>/dev/null; then
        # shellcheck disable=SC2016
        as_root unshare --mount sh -c 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
            exec "$@"' "$1" "${enter[@]}"
    else
        as_root "${enter[@]}"
    fi
}

# new_root SUITE FOLDER. Every release has the same script, which a new one may not be linked to yet.
new_root() {
    local attempt
    for attempt in first last; do
        as_root rm -rf --one-file-system "$2"
        quietly as_root debootstrap --variant=minbase "$1" "$2" '' \
            /usr/share/debootstrap/scripts/sid && break
        [[ $attempt == first ]] || fail "could not make a root of Debian $1"
    done
    as_root cp /etc/hosts "$2/etc"
    echo force-unsafe-io | as_root tee "$2/etc/dpkg/dpkg.cfg.d/throwaway" >/dev/null
}
