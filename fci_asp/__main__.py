from fci_asp.cli import main

main()
