import sys

from benchmarks.validation.command import main

sys.exit(main())
