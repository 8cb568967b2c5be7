connect:
  # SSH, DNS and the web.
  remote-ports: [22, 53, 80, 443]
  # SSDP, WS-Discovery, mDNS and LLMNR, which all who listen share.
  shared-ports: [1900, 3702, 5353, 5355]
  # service-control and keyring still judge what is sent to the buses and agents among these.
  allow:
    # Names, users and passwords.
    - 53
    - /run/avahi-daemon/socket
    - /run/nscd/socket
    - /run/nslcd/socket
    - /run/samba/winbindd
    - /run/.heim_org.h5l.kcm-socket
    - /run/polkit/agent-helper.socket
    - /var/lib/samba/winbindd_privileged
    - /var/lib/sss/pipes
    - program:gpg-agent
    - program:ssh-agent
    - ${SSH_AUTH_SOCK}

    # Our own processes, which `restore`, `tail`, `detach` and an inner relay ask.
    - "@liveguard-door/*"
    - "@liveguard-keeper/*"
    - "@liveguard-scribe/*"
    # Logging, D-Bus and systemd.
    - /dev/log
    - /run/dbus/system_bus_socket
    - /run/systemd/io.systemd.Login
    - /run/systemd/io.systemd.Manager
    - /run/systemd/journal
    - /run/systemd/machine/io.systemd.Machine
    - /run/systemd/private
    - /run/systemd/resolve
    - /run/systemd/userdb
    - /run/user/*/bus
    - /run/user/*/systemd/private
    - program:dbus-broker
    - program:dbus-daemon

    # A desktop session.
    - /run/user/*/at-spi
    - /run/user/*/gcr
    - /run/user/*/gnupg
    - /run/user/*/keyring
    - /run/user/*/pipewire-*
    - /run/user/*/pulse
    - /run/user/*/wayland-*
    - /tmp/.ICE-unix
    - /tmp/.X11-unix
    - "@/tmp/.ICE-unix/*"
    - "@/tmp/.X11-unix/*"
