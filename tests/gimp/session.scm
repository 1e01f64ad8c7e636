; Keeps GIMP running for a test session: evaluates each request file in turn, and writes its value
; or its error to a reply file. session-2.scm and session-3.scm hold what the versions spell apart.

(define (attempt expression)
  (call/cc (lambda (return)
             (set! *error-hook* (lambda cause (return (cons 'failed cause))))
             (eval expression (interaction-environment)))))

(define (serve folder number)
  (let* ((stem (string-append folder "/" (number->string number)))
         (request (string-append stem ".request")))
    (let wait ()
      (unless (file-exists? request)
        (usleep 10000)
        (gimp-version) ; ends this interpreter once GIMP has gone
        (wait)))
    (let* ((in (open-input-file request))
           (value (attempt (read in)))
           (out (open-output-file (string-append stem ".reply"))))
      (display value out)
      (display "\nend" out)
      (close-output-port out)
      (close-input-port in)
      (serve folder (+ number 1)))))

(define (layers image)
  (listed (gimp-image-get-layers image)))

; One drawable alone, at its image's precision and with its profile.
(define (write-drawable item path)
  (let* ((copy (car (gimp-image-duplicate (car (gimp-item-get-image item)))))
         (old (layers copy))
         (layer (car (gimp-layer-new-from-drawable item copy))))
    (gimp-image-insert-layer copy layer 0 0)
    (for-each (lambda (other) (gimp-image-remove-layer copy other)) old)
    (unless (= -1 (car (gimp-layer-get-mask layer)))
      (gimp-layer-remove-mask layer MASK-DISCARD))
    (for-each (lambda (channel) (gimp-image-remove-channel copy channel))
              (listed (gimp-image-get-channels copy)))
    (gimp-image-resize-to-layers copy)
    (write-tiff copy path)
    (gimp-image-delete copy)))
