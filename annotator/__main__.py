from annotator.core.cli import main

main()
