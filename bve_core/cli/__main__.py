from bve_core.cli.main import main

main()
