#include "conformance/executor_conformance.h"

namespace sweep::test {

INSTANTIATE_TEST_SUITE_P(Local, ExecutorConformance,
                         ::testing::Values(ExecutorUnderTest{"local"},
                                           ExecutorUnderTest{"warm", "preload: [json]", "", true}));

}  // namespace sweep::test
