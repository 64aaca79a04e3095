message(FATAL_ERROR "This build is for one CPU (QUELL_NATIVE). Make packages with: ./run.sh package")
