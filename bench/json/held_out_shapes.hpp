// The shapes that the published geometric means come from. Do not profile or tune on them.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "random_source.hpp"

namespace bench {

// String-heavy

struct Article {
    std::string url;
    std::string title;
    std::string author;
    std::string body;
    std::vector<std::string> comments;
    bool operator==(const Article &) const = default;
};

struct Articles {
    std::vector<Article> articles;
    bool operator==(const Articles &) const = default;
};

// About one sentence in three has an escape sequence.
inline std::string generate_prose(RandomSource &random, int maximum_sentence_count) {
    static constexpr const char *escaped_endings[] = {".\n", ".\n\n", " \"as is\". ", ":\n\t", " C:\\Users\\ada. "};
    std::string text;
    for (int count = random.generate_integer(1, maximum_sentence_count); count > 0; count--) {
        text += random.join_words(english_words, 5, 22);
        text += random.generate_bool(30) ? random.select_string(escaped_endings) : ". ";
    }
    return text;
}

inline Articles generate_articles() {
    RandomSource random(11);
    const auto generate_article = [&] {
        return Article{"https://example.com/articles/" + random.join_words(english_words, 2, 6, "-"),
                       random.join_words(english_words, 3, 10), random.join_words(person_names, 2, 2),
                       generate_prose(random, 24),
                       random.generate_vector(0, 6, [&] { return generate_prose(random, 3); })};
    };
    return {random.generate_vector(400, 400, generate_article)};
}

// Number-heavy

struct Series {
    int32_t id;
    std::vector<int64_t> timestamps;
    std::vector<int32_t> deltas;
    std::vector<double> prices;
    std::vector<double> measurements;
    bool operator==(const Series &) const = default;
};

struct Dataset {
    std::vector<Series> series;
    bool operator==(const Dataset &) const = default;
};

inline Dataset generate_dataset() {
    RandomSource random(12);
    int64_t timestamp = 1'790'000'000'000'000;
    // Magnitudes vary, so that the digit count is not predictable.
    const auto generate_delta = [&] {
        const int32_t limit = 1 << random.generate_integer(3, 24);
        return random.generate_integer(-limit, limit);
    };
    const auto generate_measurement = [&] {
        const int exponent = random.generate_integer(-24, 24);
        return std::ldexp(random.generate_double(-1, 1), exponent);
    };
    const auto generate_series = [&] {
        return Series{random.generate_integer(1, 99'999),
                      random.generate_vector(50, 200, [&] { return timestamp += random.generate_integer(1, 999'999); }),
                      random.generate_vector(50, 200, generate_delta),
                      random.generate_vector(50, 200, [&] { return random.generate_decimal(0, 2000); }),
                      random.generate_vector(50, 200, generate_measurement)};
    };
    return {random.generate_vector(120, 120, generate_series)};
}

// Map-heavy

struct Quota {
    int32_t used;
    int32_t limit;
    bool operator==(const Quota &) const = default;
};

struct Service {
    std::map<std::string, std::string> labels;
    std::map<std::string, Quota> quotas;
    std::unordered_map<std::string, int64_t> counters;
    bool operator==(const Service &) const = default;
};

struct Registry {
    std::map<std::string, Service> services;
    bool operator==(const Registry &) const = default;
};

inline Registry generate_registry() {
    RandomSource random(13);
    Registry registry;
    while (registry.services.size() < 700) {
        const std::string prefix = random.select_string(english_words);
        Service &service = registry.services[prefix + "-" + random.generate_token(6)];
        // The right operand of an assignment is evaluated first, so the sequence is the same for all compilers.
        for (int count = random.generate_integer(3, 16); count > 0; count--)
            service.labels[random.join_words(english_words, 1, 3, ".")] = random.join_words(english_words, 1, 3, "-");
        for (int count = random.generate_integer(1, 8); count > 0; count--)
            service.quotas[random.select_string(english_words)] = {random.generate_integer(0, 999),
                                                                   random.generate_integer(1000, 65'536)};
        for (int count = random.generate_integer(2, 14); count > 0; count--)
            service.counters[random.join_words(english_words, 2, 3, "_")] = random.generate_integer(0, 50'000'000);
    }
    return registry;
}

// Deeply nested

enum class NodeKind { row, column, label, button, image };

struct Point {
    int32_t x;
    int32_t y;
    bool operator==(const Point &) const = default;
};

struct Rectangle {
    Point origin;
    Point extent;
    bool operator==(const Rectangle &) const = default;
};

struct Layout {
    Rectangle bounds;
    std::optional<Rectangle> clip;
    bool operator==(const Layout &) const = default;
};

struct TreeNode {
    NodeKind kind;
    std::string name;
    Layout layout;
    std::vector<TreeNode> children;
    bool operator==(const TreeNode &) const = default;
};

// `node_count` includes the root. Random splits of it give a depth of 21 nodes, which is over 40 levels of JSON.
inline TreeNode generate_subtree(RandomSource &random, int node_count) {
    const auto generate_rectangle = [&] {
        return Rectangle{{random.generate_integer(0, 1920), random.generate_integer(0, 1080)},
                         {random.generate_integer(1, 640), random.generate_integer(1, 480)}};
    };
    TreeNode node{random.generate_enum(NodeKind::image),
                  random.select_string(english_words),
                  {generate_rectangle(), random.generate_bool(20) ? std::optional(generate_rectangle()) : std::nullopt},
                  {}};
    for (int remaining_count = node_count - 1; remaining_count > 0;) {
        const int subtree_size = random.generate_integer((remaining_count + 3) / 4, remaining_count);
        node.children.push_back(generate_subtree(random, subtree_size));
        remaining_count -= subtree_size;
    }
    return node;
}

inline TreeNode generate_tree() {
    RandomSource random(14);
    return generate_subtree(random, 4000);
}

// Non-ASCII

enum class Language { chinese, japanese, korean, russian };

struct Post {
    uint64_t id;
    Language language;
    std::string author;
    std::string text;
    std::vector<std::string> reactions;
    bool operator==(const Post &) const = default;
};

struct Timeline {
    std::vector<Post> posts;
    bool operator==(const Timeline &) const = default;
};

inline Timeline generate_timeline() {
    static constexpr const char *words_by_language[][8] = {
        {"今天", "天气", "我们", "非常", "数据库", "发布了", "新版本", "，"},
        {"今日は", "東京の", "ありがとう", "サーバー", "更新しました", "です", "、", "2027年"},
        {"오늘", "서울에서", "감사합니다", "새로운", "버전을", "배포", "했습니다", "API"},
        {"сегодня", "новая", "версия", "и", "спасибо", "в", "Москве", "обновление"}};
    static constexpr const char *emoji[] = {"😀", "🎉", "👍", "🚀", "❤️", "🇯🇵", "👩‍💻"};
    RandomSource random(15);
    const auto generate_post = [&] {
        const Language language = random.generate_enum(Language::russian);
        const auto &words = words_by_language[static_cast<size_t>(language)];
        std::string text = random.join_words(words, 4, 44, language >= Language::korean ? " " : "");
        if (random.generate_bool(50)) text += random.join_words(emoji, 1, 3, "");
        return Post{random.generate_integer<uint64_t>(1'000'000'000'000, 9'999'999'999'999), language,
                    random.join_words(words, 1, 2), text,
                    random.generate_vector(0, 4, [&] { return random.select_string(emoji); })};
    };
    return {random.generate_vector(2000, 2000, generate_post)};
}

// A small message

enum class Side { buy, sell };

struct Trade {
    std::string symbol;
    Side side;
    double price;
    uint32_t quantity;
    int64_t executed_at;
    std::optional<std::string> client_order_id;
    std::vector<int32_t> venue_ids;
    bool operator==(const Trade &) const = default;
};

inline Trade generate_trade() {
    return {"NOVO-B", Side::sell, 731.45, 1200, 1'790'000'123'456'789, "c7f3a9e1-20b4-4d", {4, 17, 102}};
}

} // namespace bench
