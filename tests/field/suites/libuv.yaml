title: libuv 1.44, with CMake
language: C
source: libuv1=1.44.2
build: cmake -B build -DBUILD_TESTING=ON; cmake --build build --target uv_run_tests_a
test: build/uv_run_tests_a
results: tap
touches: it sends datagrams to a multicast group and to another machine
policy: "connect: {allow: [239.255.0.1:9123, 192.0.2.3:9123]}"
