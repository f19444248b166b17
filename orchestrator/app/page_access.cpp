#include "orchestrator/app/page_access.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <random>

#include "orchestrator/base/environment.h"
#include "orchestrator/platform/network.h"

namespace sweep {
namespace {

// It takes equally long wherever they differ, so that a token cannot be guessed by timing.
bool is_same_secret(const std::string& given, const std::string& secret) {
  if (given.size() != secret.size()) return false;
  unsigned differences = 0;
  for (std::size_t i = 0; i < given.size(); ++i)
    differences |= static_cast<unsigned char>(given[i] ^ secret[i]);
  return differences == 0;
}

}  // namespace

PageAccess::PageAccess(int port, bool is_shared) : port_(static_cast<std::uint16_t>(port)) {
  // Under WSL, the owner's browser calls from Windows.
  const bool knows_callers = owner_of_socket({INADDR_LOOPBACK, port_}, {}) == ::geteuid() &&
                             !environment_variable("WSL_DISTRO_NAME");
  if (knows_callers && !is_shared) return;
  std::random_device random("/dev/urandom");
  token_ = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

bool PageAccess::allows(const HttpRequest& request) const {
  if (!token_.empty() && is_same_secret(request.parameter("token").value_or(""), token_)) return true;
  return owner_of_socket({request.peer_address, request.peer_port}, {INADDR_LOOPBACK, port_}) == ::geteuid();
}

}  // namespace sweep
