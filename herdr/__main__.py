import sys

from herdr.cli.main import main

sys.exit(main())
