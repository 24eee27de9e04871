name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: make try-wheel
      - name: The tag names this version
        run: test -f "dist/plymill-${GITHUB_REF_NAME#v}-py3-none-any.whl"
      - uses: actions/upload-artifact@v4
        with: { name: wheel, path: dist/, if-no-files-found: error }

  image:
    needs: wheel
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: echo "IMAGE=plymill:${GITHUB_REF_NAME#v}" >>"$GITHUB_ENV"
      - run: docker build --file ops/Dockerfile --tag "$IMAGE" .
      - name: It analyses a game with no privileges
        run: >
          echo '1. f3 e5 2. g4 Qh4# 0-1'
          | docker run --rm --interactive --cap-drop ALL --network none "$IMAGE" analyse -
      - run: docker save --output plymill-image.tar "$IMAGE"
      - uses: actions/upload-artifact@v4
        with: { name: image, path: plymill-image.tar, if-no-files-found: error }
