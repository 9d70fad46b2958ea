from prebias.cli import main

main()
