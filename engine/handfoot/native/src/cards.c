/* Collections of cards, and their points. */
#include <string.h>

#include "internal.h"

int hf_card_points(int card) {
    hf_rules rules = hf_partners();
    return card >= 0 && card < HF_KINDS ? hf_cost_of_card(card, &rules) : 0;
}

void hf_add_counts(hf_cards *cards, const uint8_t counts[16]) {
    static const uint64_t LANES[5] = {0, 0x1, 0x10001, 0x100010001, 0x1000100010001};
    uint64_t at_least = 0;
    int size = 0;
    for (int card = 0; card < HF_KINDS; card++) {
        int count = cards->count[card] + counts[card];
        cards->count[card] = count;
        at_least |= LANES[hf_min(count, 4)] << card;
        size += count;
    }
    cards->at_least = at_least;
    cards->size = size;
}

void hf_add_list(hf_cards *cards, const uint8_t *list, int size) {
    uint64_t at_least = cards->at_least;
    for (int i = 0; i < size; i++) {
        int card = list[i];
        at_least |= hf_count_bit(card, cards->count[card]++);
    }
    cards->at_least = at_least;
    cards->size += size;
}

void hf_rotate_stock(uint8_t *stock, int size, int count) {
    uint8_t top[HF_MAX_CARDS];
    if (count < size) {
        memcpy(top, stock + size - count, count);
        memmove(stock + count, stock, size - count);
        memcpy(stock, top, count);
    }
}
