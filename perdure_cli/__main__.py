from perdure_cli.main import main

main()
