add_executable(campaign_tests stored_steps_test.cpp)
target_link_libraries(campaign_tests PRIVATE modqcd_campaign GTest::gmock_main)
modqcd_test(campaign COMMAND campaign_tests)
