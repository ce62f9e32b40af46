/* Reading a position from a state, and changing it by an action. */
#include "evaluator_position.h"

#include <string.h>

#include "internal.h"

int32_t hf_unit_of(const hf_rules *rules) {
    int canastas = rules->clean_bonus + rules->dirty_bonus + hf_max(rules->clean_bonus, rules->dirty_bonus);
    int cards = 495;
    return (canastas + cards + rules->out_bonus + rules->red_three_points + rules->black_three_points) / 4;
}

static void copy_melds(hf_open_melds *melds, const hf_team *team) {
    memcpy(melds->size, team->size, HF_RANKS);
    memcpy(melds->wilds, team->wilds, HF_RANKS);
}

static int size_of(const uint8_t counts[16]) {
    uint16_t size = 0;
    for (int card = 0; card < 16; card++) {
        size += counts[card];
    }
    return size;
}

static void read_context(const hf_state *state, bool open_hands, hf_context *context) {
    const hf_team *us = &state->teams[state->turn & 1];
    const hf_team *them = &state->teams[~state->turn & 1];
    context->rules = state->rules;
    context->unit = hf_unit_of(&state->rules);
    context->rounds_left = hf_max(state->rules.rounds - 1 - state->round, 0);
    context->lead = us->total - them->total;
    context->stock_size = state->stock_size;
    context->has_back_hand = state->backs[state->turn].size > 0;
    context->we_opened = us->opened;
    context->our_threshold = us->threshold;
    context->they_opened = them->opened;
    context->their_threshold = them->threshold;
    context->their_missing_clean = hf_max(state->rules.out_clean - them->clean, 0);
    context->their_missing_dirty = hf_max(state->rules.out_dirty - them->dirty, 0);
    context->their_free_clean =
        state->rules.red_threes == HF_RED_THREES_PLACE ? them->clean - them->red_threes : 0;
    context->their_table_score = hf_table_score(state, ~state->turn & 1);
    copy_melds(&context->theirs, them);
    for (int other = 0; other < state->rules.players - 1; other++) {
        int seat = (state->turn + 1 + other) & (state->rules.players - 1);
        uint8_t *known = context->known[other];
        memcpy(known, open_hands ? state->hands[seat].count : state->known[seat], 16);
        context->hand_sizes[other] = state->hands[seat].size;
        context->back_hands[other] = state->backs[seat].size > 0;
        context->known_sizes[other] = size_of(known);
        context->known_points += (other == HF_PARTNER ? -1 : 1) * hf_cost_of(known, &state->rules);
    }
}

/* Set what the position knows of a pile of `size` cards, from the listed ones. */
static void show_listed_cards(hf_position *position, int size) {
    const hf_rules *rules = &position->context.rules;
    memset(position->pile, 0, 16);
    position->pile_size = hf_min(size, rules->take_cards);
    position->buried_size = size - position->pile_size;
    for (int depth = 0; depth < position->pile_size; depth++) {
        position->pile[position->listed[depth]]++;
    }
    /* Every turn adds one card to the pile, so a card's depth tells who discarded it. Below the place of a
     * take that left cards behind, this is only a guess. */
    memset(position->discarded, 0, 16);
    for (int depth = 0; depth < hf_min(size, HF_RECENT_DISCARDS); depth++) {
        int other = (-2 - depth) & (rules->players - 1);
        int bit = 1 << (other == rules->players - 1 ? HF_BY_THIS_SEAT : other);
        position->discarded[position->listed[depth]] |= bit | (depth < rules->players) * bit << HF_LAST_TURN;
    }
}

static void read_pile(const hf_state *state, hf_position *position) {
    int size = state->pile.size;
    int taken = state->rules.take_cards;
    for (int depth = 0; depth < hf_min(size, taken + hf_max(taken, HF_RECENT_DISCARDS)); depth++) {
        position->listed[depth] = state->pile_order[size - 1 - depth];
    }
    show_listed_cards(position, size);
    if (!taken) {
        memcpy(position->pile, state->pile.count, 16);
        position->pile_size = size;
        position->buried_size = 0;
    }
}

void hf_position_of(const hf_state *state, bool open_hands, hf_position *position) {
    static const uint8_t IN_A_DECK[16] = {4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 2, 2, 2, 0};
    const hf_team *us = &state->teams[state->turn & 1];
    memset(position, 0, sizeof *position);
    read_context(state, open_hands, &position->context);
    read_pile(state, position);
    memcpy(position->due, state->due.count, 16);
    uint8_t hand[16];
    uint8_t unseen[16];
    for (int card = 0; card < 16; card++) {
        const hf_context *context = &position->context;
        hand[card] = state->hands[state->turn].count[card] + state->due.count[card];
        unseen[card] = state->rules.decks * IN_A_DECK[card] - hand[card] - state->pile.count[card] -
                       state->teams[0].melded[card] - state->teams[1].melded[card] - context->known[0][card] -
                       context->known[1][card] - context->known[2][card];
    }
    memcpy(position->hand, hand, 16);
    memcpy(position->unseen, unseen, 16);
    copy_melds(&position->ours, us);
    bool starts_turn = state->phase == HF_PHASE_DRAW;
    position->stage = starts_turn ? 0 : HF_STAGE_LAYING;
    position->top = starts_turn && state->pile.size ? state->pile_order[state->pile.size - 1] : HF_NONE;
    position->hand_size = size_of(hand);
    position->hand_points = hf_cost_of(hand, &state->rules);
    position->unseen_size = size_of(unseen);
    position->unseen_points = hf_cost_of(unseen, &state->rules);
    position->melded_points = us->points;
    position->clean = us->clean;
    position->dirty = us->dirty;
    position->red_threes = us->red_threes;
}

static void change_hand(hf_position *position, int card, int count) {
    position->hand[card] += count;
    position->hand_size += count;
    position->hand_points += count * hf_cost_of_card(card, &position->context.rules);
}

static void lay(hf_position *position, int rank, hf_lay_cards cards) {
    hf_open_melds *melds = &position->ours;
    int points_before = position->hand_points;
    change_hand(position, rank, -cards.naturals);
    change_hand(position, HF_TWO, -cards.twos);
    change_hand(position, HF_JOKER, -cards.jokers);
    position->melded_points += points_before - position->hand_points;
    melds->size[rank] += cards.naturals + cards.twos + cards.jokers;
    melds->wilds[rank] += cards.twos + cards.jokers;
    if (melds->size[rank] == HF_CANASTA_SIZE) {
        position->clean += !melds->wilds[rank];
        position->dirty += !!melds->wilds[rank];
        melds->size[rank] = melds->wilds[rank] = 0;
    }
    if (!position->context.we_opened && position->melded_points >= position->context.our_threshold) {
        position->context.we_opened = true;
        memset(position->due, 0, 16);
    }
}

static void take_pile(hf_position *position, int top) {
    for (int card = 0; card < HF_KINDS; card++) {
        change_hand(position, card, position->pile[card]);
    }
    if (!position->context.we_opened) {
        memcpy(position->due, position->pile, 16);
        position->due[top]--;
    }
    if (position->buried_size) {
        memmove(position->listed, position->listed + position->pile_size,
                sizeof position->listed - position->pile_size);
    }
    show_listed_cards(position, position->buried_size);
    position->stage = HF_STAGE_LAYING;
    lay(position, top, hf_cards_of_lay(HF_LAY_MELD));
}

static void discard(hf_position *position, int card) {
    change_hand(position, card, -1);
    if (position->pile_size && position->pile_size == position->context.rules.take_cards) {
        position->pile[position->listed[--position->pile_size]]--; /* this card is now out of reach */
        position->buried_size++;
    }
    position->pile[card]++;
    position->pile_size++;
    position->top = position->context.stock_size ? card : HF_NONE;
    position->stage = HF_STAGE_DISCARDED | (position->context.stock_size ? 0 : HF_STAGE_ROUND_OVER);
}

void hf_position_apply(hf_position *position, int action) {
    int top = position->top;
    position->top = HF_NONE;
    if (action >= HF_DISCARD) {
        discard(position, action - HF_DISCARD);
    } else if (action == HF_DRAW) {
        position->context.stock_size = hf_max(position->context.stock_size - 2, 0);
        position->stage = HF_STAGE_DRAWING;
    } else if (action == HF_TAKE) {
        take_pile(position, top);
    } else if (action < HF_RED) {
        lay(position, (action - HF_MELD) % HF_RANKS, hf_cards_of_lay((action - HF_MELD) / HF_RANKS));
    } else if (action == HF_RED) {
        change_hand(position, HF_RED_THREE, -1);
        position->red_threes++;
        if (position->context.rules.red_threes == HF_RED_THREES_LAY) {
            position->context.stock_size--;
            position->stage = HF_STAGE_DRAWING | HF_STAGE_REPLACING;
            return;
        }
    }
    if (position->hand_size) {
        return;
    }
    if (position->context.has_back_hand) {
        position->stage |= HF_STAGE_PICKING_UP;
    } else {
        position->stage = HF_STAGE_ROUND_OVER | HF_STAGE_WENT_OUT;
        position->top = HF_NONE;
    }
}

void hf_position_receive(hf_position *position, const uint8_t *cards, int count) {
    for (int i = 0; i < count; i++) {
        change_hand(position, cards[i], 1);
        position->unseen[cards[i]]--;
        position->unseen_size--;
        position->unseen_points -= hf_cost_of_card(cards[i], &position->context.rules);
    }
    position->stage = HF_STAGE_LAYING;
}
