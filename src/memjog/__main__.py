from memjog.fronts.cli import main

main()
