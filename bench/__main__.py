import sys

from bench.harness.baseline import main

sys.exit(main())
