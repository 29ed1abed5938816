#include "cli/classic/voice.hpp"

#include "render/classic.hpp"
#include "render/style.hpp"

namespace gpuvet {

Voice::Voice(Console& console, std::string host, Device device, const MailOptions& mail)
    : console_(console),
      host_(std::move(host)),
      device_(std::move(device)),
      mailer_(mail, "cuda_memtest errors found in " + classic_place(host_, device_),
              [this](const std::string& complaint) { warn(complaint); }) {}

void Voice::say(const std::string& text) {
  console_.out(prefix() + without_alarm(printable(text)));
}

void Voice::say_over(const std::string& text) {
  console_.redraw(prefix() + without_alarm(printable(text)));
}

void Voice::warn(const std::string& text) {
  console_.err(prefix() + "WARNING: " + without_alarm(printable(text)));
}

void Voice::error(const std::string& text) { console_.err(prefix() + "ERROR: " + printable(text)); }

void Voice::alarm(const std::vector<std::string>& lines) {
  std::string body;
  for (const std::string& text : lines) {
    const std::string line = prefix() + "ERROR: " + text;
    console_.err(line);
    body += line + '\n';
  }
  mailer_.post(std::move(body));
}

std::string Voice::prefix() const { return classic_prefix(host_, device_, celsius_); }

}  // namespace gpuvet
