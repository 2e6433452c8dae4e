run: {days: 2, replicates: 2}
clusters: {east: mine.yaml, west: {extends: mine.yaml, speed: 2}}
jobs: {train: {accelerators: 32}}
