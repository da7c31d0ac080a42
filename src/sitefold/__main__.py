from sitefold._cli.app import main

main()
