from benchmarks_seg.cli import main

if __name__ == "__main__":  # loader workers import this module again where processes are spawned
    main()
