#pragma once

#include "orchestrator/views/web/http_server.h"

namespace sweep {

// Decides whom `sweep serve` answers. Loopback is open to every account of the machine, so it asks the kernel
// whose socket is calling. An SSH tunnel's socket belongs to the user who logged in.
class PageAccess {
 public:
  PageAccess(int port, bool is_shared);

  // Empty unless the page is shared, or this system cannot tell who is calling.
  const std::string& token() const { return token_; }

  bool allows(const HttpRequest& request) const;

 private:
  std::uint16_t port_;
  std::string token_;
};

}  // namespace sweep
