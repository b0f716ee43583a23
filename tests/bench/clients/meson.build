executable('bare', 'bare.c')
executable('library', 'library.c', dependencies: users_dep)
