# Bash completion for alvis. Commands, options and their choices come from `alvis --help`, so they cannot fall behind.
_alvis() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} help choices
    # Bash splits --format=json into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help 2>/dev/null | sed -nE '/^(Subcommands|SUBCOMMANDS)/,$s/^  ([a-z]+) .*/\1/p')"
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        [[ $option == -fprune ]] && option=--prune
        if [[ $word == -* ]]; then
            choices=$(sed -nE 's/^ +(-[a-z], *)?(--[a-z-]+).*/\2/p' <<<"$help")
            [[ $choices == *--prune* ]] && choices+=" -fprune -fno-prune"
        elif [[ $option =~ ^--[a-z-]+$ ]]; then
            choices=$(sed -nE "s/^ +$option [^{]{0,8}\{([a-z0-9,]+)\}.*/\1/p" <<<"$help" | tr , ' ')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
    if [[ -z ${choices-} && $option == cc ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return 0
}
complete -o default -F _alvis alvis
