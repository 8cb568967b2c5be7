title: Docker Compose 1.29, against an engine
language: Python
source: docker-compose=1.29.2
servers: [docker]
test: >-
  /usr/bin/python3 -m pytest -v tests/integration/volume_test.py tests/integration/network_test.py
  tests/integration/resilience_test.py tests/integration/project_test.py
  -k "not ProjectTest or test_containers or test_project_up_with_no_deps or test_start_pause"
results: pytest
