name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90  # A run takes about 40 minutes on two cores.
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0  # One check installs the package from this clone by git URL.

      # The last version is `python3`, so the tests run on the oldest that is supported. Lambda's is 3.13.
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.13
            3.11

      # The checks keep over 4 GB of tools and builds, and make more environments in /tmp.
      - name: Free disk space
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet

      # bubblewrap needs them, and Ubuntu 24.04's AppArmor restricts them.
      - name: Allow unprivileged user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - run: .ci/run
