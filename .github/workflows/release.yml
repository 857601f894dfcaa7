# Builds the macOS binaries. For a tag, it also publishes them; see docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # Each is built on its own processor, so that it can be run there.
        include:
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95.0"
      # The first version with ScreenCaptureKit, to which the binary links.
      MACOSX_DEPLOYMENT_TARGET: "12.3"
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Collect the licences of the crates in the binary
        run: |
          cargo install --locked cargo-bundle-licenses@5.0.0
          cargo bundle-licenses --format yaml --output "$RUNNER_TEMP/LICENSE-THIRD-PARTY.yaml"
      # Ad hoc, which is all that a Mac needs to run it. Permissions go to the copy that `understudy install` signs.
      - name: Sign and pack
        run: |
          codesign --force --sign - "target/$TARGET/release/understudy"
          scripts/package archive dist "$TARGET" "target/$TARGET/release/understudy" "$RUNNER_TEMP/LICENSE-THIRD-PARTY.yaml"
      - name: Fetch the recogniser, which is not shipped
        run: scripts/setup
      - name: Run the packed binary outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          tar -xzf "$GITHUB_WORKSPACE"/dist/*.tar.gz --strip-components 1
          codesign --verify understudy
          otool -L understudy > libraries
          if tail -n +2 libraries | grep -Ev '^\s*(/usr/lib|/System/Library)/'; then
            echo "The binary needs those libraries, which an owner's Mac may lack." >&2
            exit 1
          fi
          ./understudy demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: scripts/package describe dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >
          gh release create "$GITHUB_REF_NAME" --verify-tag --prerelease="$IS_PRERELEASE" --notes-file dist/notes.md
          dist/*.tar.gz dist/SHA256SUMS dist/understudy.rb
      # The repository is its own tap, and Homebrew reads a tap's default branch.
      - name: Commit the formula
        if: env.IS_PRERELEASE == 'false'
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          git fetch --depth 1 origin "$BRANCH"
          git checkout --detach FETCH_HEAD
          install -D -m 644 dist/understudy.rb Formula/understudy.rb
          git add Formula/understudy.rb
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m "Point the Homebrew formula at $GITHUB_REF_NAME"
          git push origin "HEAD:refs/heads/$BRANCH"
