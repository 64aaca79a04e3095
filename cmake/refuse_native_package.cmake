message(FATAL_ERROR "A package is for every CPU. Configure without QUELL_NATIVE and QUELL_INSTRUCTION_SETS.")
