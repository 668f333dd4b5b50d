from memjog.cli import main

main()
