# shellcheck shell=bash
# guestip sends this script to bash on a remote libvirt host, and then calls its functions, one to a
# line. remote-asker.c and remote-ports.c parse what they print.
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin
ping -n -c 1 -w 1 127.0.0.1 >/dev/null 2>&1 && can_ping=yes || can_ping=no

# Prints one line for guestip: the word $1, this host's time, and the other arguments.
say() {
    printf '%s %(%s)T %s\n' "$1" -1 "${*:2}"
}

# Prints the neighbour table.
table() {
    ip -s neighbour show | while read -r entry; do say entry "$entry"; done
    say end
}

# Sends one datagram to address $1, and succeeds if anything comes back, a refusal included.
replies() {
    { echo >&3 && { read -r -t 0.2 -n 1 -u 3 || (($? == 1)); }; } 3<>"/dev/udp/$1/33434"
}

# Prints what comes of an echo request to $1 that may cross no router.
echo_outcome() {
    case $(ping -n -c 1 -w 1 -t 1 "$1") in
    *exceeded*) echo forwarded ;;
    *"bytes from"*) echo replied ;;
    *) echo silent ;;
    esac
}

# Has the kernel check its entry for address $1 on device $2 now, if that has MAC $3, and waits up
# to a second for the guest's answer. Only root may do this. By itself the kernel trusts an entry
# for up to 50 s, in which a guest that has given the address up looks like one behind a firewall.
check_entry() {
    local entry=(to "$1" dev "$2") shown
    shown=$(ip neighbour show "${entry[@]}" nud reachable nud stale nud delay)
    # The change would clear these flags, which another program has set.
    [[ $shown == *"$3"* && $shown != *managed* && $shown != *extern_* ]] || return
    ip neighbour change "${entry[@]}" lladdr "$3" nud probe || return
    for _ in {1..10}; do
        sleep 0.1
        [[ $(ip neighbour show "${entry[@]}" nud probe) ]] || break
    done
}

# ask MAC ADDRESS IS-EXPECTED BRIDGE DEVICE
#
# bash cannot keep its datagram from being forwarded, so it takes ping to tell an owner from a
# proxy. Without ping, only an address that was leased or declared can be proven.
ask() {
    local mac=$1 address=$2 is_expected=$3 target=$2 scope=() outcome=silent route device entry
    [[ $address != fe80:* ]] || { scope=(dev "$4"); target+=%$4; }

    route=$(ip -o route get "$address" "${scope[@]}")
    device=${route#* dev } device=${device%% *}
    entry=$(ip -s neighbour show to "$address" dev "$device")
    if [[ $route != "$address "* || $route == *" via "* ]] ||
        [[ $device != "$4" && $device != "$5" && $entry != *"$mac"* ]]; then
        say no-way "$mac $address"
        return
    fi
    if [[ $is_expected != yes && $can_ping != yes ]]; then
        say silent "$mac $address"
        return
    fi

    [[ $entry == *lladdr* ]] || say no-entry "$mac $address"
    if replies "$target"; then
        outcome=$(echo_outcome "$target")
        # A silent ping has taken a second, in which the guest may have gone down.
        if [[ $outcome == silent && $is_expected == yes ]] && replies "$target"; then
            outcome=replied
        fi
    fi
    [[ $outcome != silent ]] || check_entry "$address" "$device" "$mac"
    entry=$(ip -s neighbour show to "$address" dev "$device")
    say "$outcome" "$mac $address $entry"

    if [[ $outcome == silent && $entry == *"$mac"*REACHABLE* ]]; then
        outcome=$(echo_outcome "$target")
        [[ $outcome == silent ]] || say "$outcome" "$mac $address $entry"
    fi
} 2>/dev/null

# Prints "open" or bash's error for port $2 of address $1, and then, if $3 is "yes", the
# server's lines up to an SSH greeting.
connect() {
    local line count=0
    {
        echo open
        while [[ $3 == yes && $line != SSH-* ]] && ((count++ < 40)); do
            IFS= read -r -t 120 -n 200 line || count=40
            printf '%s\n' "$line"
        done
    } <"/dev/tcp/$1/$2"
} 2>&1

# try_port ID ADDRESS PORT WANTS-GREETING
try_port() {
    local line
    exec 3< <(connect "${@:2}")
    if read -r -t 2 -u 3 line; then
        say port "$1 $line"
        while IFS= read -r -u 3 line; do say port "$1 $line"; done
    else
        kill $!
        say port "$1 Connection timed out"
    fi
    say port "$1"
} 2>/dev/null
