gpuvet_add_tests(coverage_tests
  SOURCES agreement_test.cpp march_test.cpp plan_proof_test.cpp simulation.cpp
  LIBRARIES gpuvet_coverage gpuvet_engine gpuvet_memory_simulated)
