// An ad-hoc signature is a hash of each page of the file, with no key. Apple's arm64 kernel runs nothing without one.
#pragma once

#include "converter/support/output_file.hpp"

namespace alvis {

class AdHocSignature {
public:
    // `signed_part` is the old file up to its signature. Throws if the signature was made with a certificate.
    AdHocSignature(Bytes signed_part, Bytes signature);

    // The header states the signature's size and is itself signed, so the size comes first.
    [[nodiscard]] uint64_t size_for(uint64_t signed_size) const;
    // The same identifier, flags, entitlements and requirements, over new contents.
    [[nodiscard]] ByteVector renewed_for(const FileImage &image) const;

private:
    struct Blob {
        uint64_t slot;
        Bytes bytes;

        [[nodiscard]] bool is_directory() const;
        [[nodiscard]] uint64_t size_for(uint64_t signed_size) const;
    };

    [[nodiscard]] ByteVector renewed_directory(Bytes old, const FileImage &image) const;

    Bytes signed_part_;
    std::vector<Blob> blobs_;
};

} // namespace alvis
