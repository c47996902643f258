source "${${(%):-%x}:A:h}/shell/zsh/ccr.plugin.zsh"
