#include "dsv/support/download.h"

#include <curl/curl.h>

#include <array>
#include <exception>

#include "dsv/support/error.h"

namespace {

constexpr long kMostRedirects = 10;
constexpr long kPatienceSeconds = 30;

struct Receiver {
  const std::function<void(std::string_view)>& receive;
  std::exception_ptr failure;
};

size_t take_bytes(char* bytes, size_t /*one*/, size_t count, void* data) noexcept {
  auto& receiver = *static_cast<Receiver*>(data);
  try {
    receiver.receive({bytes, count});
    return count;
  } catch (const std::exception&) {
    receiver.failure = std::current_exception();
    return 0;
  }
}

}  // namespace

void dsv_download(const std::string& url, const std::function<void(std::string_view)>& receive) {
  Receiver receiver{receive};
  std::array<char, CURL_ERROR_SIZE> cause{};
  const dsv::Owned<CURL, curl_easy_cleanup> transfer(curl_easy_init());
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(transfer.get(), option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "https,http,file");
  set(CURLOPT_REDIR_PROTOCOLS_STR, "https,http");
  set(CURLOPT_USERAGENT, "dsv/" DSV_VERSION);
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, kMostRedirects);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, take_bytes);
  set(CURLOPT_WRITEDATA, &receiver);
  const CURLcode status = curl_easy_perform(transfer.get());
  if (receiver.failure) std::rethrow_exception(receiver.failure);
  if (status != CURLE_OK)
    throw dsv::Error("{}", cause[0] != '\0' ? cause.data() : curl_easy_strerror(status));
}
