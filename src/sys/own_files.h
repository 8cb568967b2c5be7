/* Where the guards and their logs are kept, and where the service listens. */
#pragma once

#define PINS_MOUNT "/sys/fs/bpf"
#define PINS_ROOT PINS_MOUNT "/liveguard"
#define LOG_DIRECTORY "/var/log/liveguard"
#define SERVICE_SOCKET "/run/liveguard-bpf.sock"
