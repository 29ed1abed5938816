gpuvet_add_tests(plan_tests SOURCES plan_test.cpp LIBRARIES gpuvet_plan rapidcheck)
